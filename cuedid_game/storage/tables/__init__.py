"""Reading skeleton recordings as other programs write them."""
