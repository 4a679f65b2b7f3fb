"""What runs leave on disk: records, the store that holds them, checkpoints and tensor files."""
