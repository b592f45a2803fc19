"""Statistical routines that depend on no config and no model family."""
