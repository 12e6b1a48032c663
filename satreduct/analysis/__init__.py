"""What is said about reducts and attributes, beyond finding them."""
