"""Data files that ship with Partlens: taxonomies, recipes and the demo's model."""

from pathlib import Path

ROOT = Path(__file__).parent
