"""Cameras, each giving undistorted colour and depth in metres, in one view."""
