"""Isaac Sim as an engine. Inside Isaac's Python it needs only the standard library and NumPy besides."""
