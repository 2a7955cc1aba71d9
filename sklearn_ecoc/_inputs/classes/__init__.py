"""Labels, and the tables that are labelled by class, such as costs and priors."""
