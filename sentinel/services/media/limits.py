"""What one file may cost."""

MAX_BYTES = 10 * 2**20
MAX_PIXELS = 40_000_000
MAX_PAGES = 100
# Of a document's pages and pictures, an animation's frames, or a long picture's screenfuls.
MAX_VIEWS = 10
MAX_UNPACKED_BYTES = 50 * 2**20
MAX_CHARACTERS = 100_000
# Of all the files of one post, which must fit into one record.
MAX_POST_CHARACTERS = 1_000_000
MAX_CODES = 20
MAX_MEMORY = 2 * 2**30
MAX_CPU_SECONDS = 60
# For a decoder that hangs without working. On a busy machine, it is the last to get its turn.
MAX_WAIT_SECONDS = 600
