"""The dashboard's dry runs and imports."""
