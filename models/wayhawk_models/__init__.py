"""Model bundles, their pre- and post-processing, and the inference back ends."""
