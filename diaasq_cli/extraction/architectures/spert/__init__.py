"""SpERT (Eberts and Ulges 2020): classify spans, then pairs of them with the text between."""
