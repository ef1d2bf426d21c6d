"""Finding a client's names, contacts and look-alike domains in a text, and rating the risk."""
