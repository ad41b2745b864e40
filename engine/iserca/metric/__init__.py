"""The steps of the ISERCA paper, one to a file, and the loop over them."""
