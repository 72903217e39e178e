"""Cameras, each giving undistorted colour with aligned depth in metres."""
