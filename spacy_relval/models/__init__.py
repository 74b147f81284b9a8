"""Networks and their inputs. Knows no Doc, no command line and no corpus format."""
