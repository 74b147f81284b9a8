"""Learning from unlabelled text: distant labelling and Matching the Blanks."""
