"""Why a frame scored as it did (§4.4): the data, the sentence and the figure."""
