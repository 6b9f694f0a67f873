"""What each lesson computes and draws, where that is too long for its script in `pages/`."""
