"""Captioned photos: import, the masked-prediction model's training, search, scores and review."""
