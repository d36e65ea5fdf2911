"""What the commands share: flags, signals, stdin and tables."""
