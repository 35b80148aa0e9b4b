"""What can be asked of the store, by subject. `Store` joins them."""
