"""What a Doc holds: triplets, votes and their storage, sentences, and the plain text."""
