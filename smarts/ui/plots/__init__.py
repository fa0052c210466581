"""Line plots and image export."""
