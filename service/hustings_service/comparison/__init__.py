"""Playing one bot against another until it is known which is stronger."""
