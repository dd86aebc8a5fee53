"""What `vidette cluster run` does. Ray places the work, and starts again what is lost."""
