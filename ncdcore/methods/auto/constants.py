"""Every tuned number of `auto`. docs/auto.md has the equations; fitted weights are in `weights`."""

# The encoder
STUDIED = 3000  # images on which the views and the metric are chosen; more change little
QUERIES = 600  # labelled images that make the round trip
FINAL_PRIOR = 1.5  # The final layer is the best single view of most collections.
GAIN_POWER = 4  # A view that is a fifth worse gets under half the weight.
WIDTH = 320  # principal axes; whitening is cubic in this
SHRINKAGES = (0.7, 1.5, 3.0)  # mean eigenvalues added before whitening: strong, moderate, weak
FINAL_SHARE = 0.35  # of the mix at least, where there are no labels to choose it
GROUPING_POWER = 16  # The views' groupings differ far less than their gains.

# The neighbour graph
COPY_DISTANCE = 0.15  # of the usual squared distance to a neighbour: nearer images are copies
NEIGHBOURS = 15  # reaches past the other shots of one object
CLOSE = 5  # stays inside even a rare class
LABEL_WEIGHT = 1.5  # keeps images apart whose labelled neighbours differ, however alike they look
PIECE = 4  # images in a piece of the first cut, on average, so that a rare class has its own
MAX_PIECES = 1000  # bounds the work of merging, and the number of categories found unasked
CELLS = 2000  # Ward's method is quadratic, so beyond this it starts from k-means cells.
USUAL_LIKENESS = 0.35  # a cosine: see `Granularity`. It is assumed where no labels show it.
LARGE = 100  # images: neighbours no longer span such a class, and so many labels are not few
SHIFTED = 0.5  # Mixing is near 1 within one source, and below 0.4 across two.
MERGED_AT_ONCE = 0.15  # of the clusters: quick, and close to merging one pair at a time

# The kernel classifier
LANDMARKS = 900  # More learn a hundred classes a little better, at a cost that is quadratic.
SHARPNESS = 1.5  # of the kernel, against cosine distance
RIDGE = 1.5  # against a weight of 1 for a guess or a given label
CONFIRMED_WEIGHT = 20.0  # A correction has to outweigh the mistakes around it.
TEMPERATURE = 0.1  # turns scores into soft labels
ROUNDS = 12  # of self-training
INERTIA = 0.06  # score for staying in a bag's class, or in the class on screen
USUAL_ACCURACY = 0.85  # on given labels, assumed while there are few
MISFIT = 0.5  # of the usual cosine to one's centre: below it, an image fits nowhere
REFUSED_SHARE = 0.05  # Of the images of a saved classifier's classes, the share called unknown.

# Large collections
SAMPLE = 30_000  # holds about 20 images of a category that is a thousandth of the collection
IN_FULL = 120_000  # unlabelled images are scored by a refit's kernel: two seconds of one core
FEWEST = 20  # of each class and bag are in the sample, however small it is
