"""One function for each route that applications use."""
