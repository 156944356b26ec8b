"""See, correct, train and search the parts of 3D shapes."""
