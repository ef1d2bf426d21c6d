"""Work in the background, which has progress, can be cancelled, and outlasts a restart."""
