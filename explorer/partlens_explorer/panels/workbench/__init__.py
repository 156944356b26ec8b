"""The annotator's workbench: review queue, mapping table, taxonomy, history, teams and backup."""
