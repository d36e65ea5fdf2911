"""Warfare: players shoot each other by name until one is left."""
