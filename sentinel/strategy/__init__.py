"""Link patterns, ID probing and scheduling: values and the time in, values out."""
