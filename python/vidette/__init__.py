"""Video and audio analytics for GStreamer."""
