"""The 3D view: the only code that touches PyVista or VTK."""
