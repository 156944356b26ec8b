import sys

collect_ignore = [] if sys.platform == "linux" else ["test_breaks.py"]
