"""Landmarks: reconstructions, concept mining, segmentation and lifting to 3D."""
