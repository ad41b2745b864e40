"""One module for each kind of file. A reader finds the cells, and leaves their meaning alone."""
