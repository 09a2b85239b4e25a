"""A site and slides from the lessons. We prepare the pages, and Sphinx builds them."""
