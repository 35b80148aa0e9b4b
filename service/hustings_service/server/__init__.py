"""A whole server: its options, and the `Service` that starts and stops every other part."""
