"""Both programs of the bundle start here, and the program's name says which one it is."""

import logging
import multiprocessing
import sys
from pathlib import Path

logging.getLogger("torch.utils.flop_counter").disabled = True  # it warns that the bundle has no triton
multiprocessing.freeze_support()  # an engine process goes no further
if Path(sys.executable).stem == "partlens":
    from partlens.cli.main import main
else:
    from partlens_explorer.main import main
main()
