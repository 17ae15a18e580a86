"""The parts that pages are made of, such as a study's verdict or a plan's track record. They only lay out widgets."""
