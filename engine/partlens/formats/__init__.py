"""One module per file format or data set layout. Nothing here knows of projects."""
