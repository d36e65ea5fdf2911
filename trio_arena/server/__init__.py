"""What every server shares: settings, logging, and the one `serve`."""
