"""The panels of a project of photos: identities, the caption review, word heat maps and masked pairs."""
