"""The learned part of the judge: features, word vectors and the classifier."""
