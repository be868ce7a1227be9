# R's results for the bundled samples. From the project's folder: Rscript tests/reference/samples.R
# Debian: r-cran-factominer r-cran-glmnet r-cran-gparotation r-cran-jsonlite r-cran-kernlab r-cran-pls r-cran-psych

packages <- c("FactoMineR", "glmnet", "GPArotation", "kernlab", "pls", "psych")
suppressMessages(library(pls))
FIRST_ROWS <- 1:5
read_sample <- function(file) read.csv(file.path("engine/io/sample_files", file), check.names = FALSE)

principal <- function(file, columns, scale) {
  x <- na.omit(read_sample(file)[, columns])
  fit <- prcomp(x[, sapply(x, sd) > 0], scale. = scale)
  list(
    scale = if (scale) "zscore" else "center",
    eigenvalues = head(fit$sdev^2, 10),
    weights = fit$rotation[, 1:2],
    scores = fit$x[FIRST_ROWS, 1:2]
  )
}

wine <- read_sample("wine.csv")
wine$cultivar <- factor(wine$cultivar)
active <- wine[, 1:11]

factominer <- function() {
  fit <- FactoMineR::PCA(wine, ncp = 3, quanti.sup = 12:13, quali.sup = 14, graph = FALSE)
  first <- function(values) values[FIRST_ROWS, ]
  list(
    eigenvalues = fit$eig[, 1],
    variable_quality = list(correlation_ = fit$var$coord, cos2_ = fit$var$cos2, contribution_ = fit$var$contrib),
    row_quality = list(cos2_ = first(fit$ind$cos2), contribution_ = first(fit$ind$contrib)),
    supplementary_variables = list(correlation_ = fit$quanti.sup$coord, cos2_ = fit$quanti.sup$cos2),
    supplementary_groups = list(cos2_ = fit$quali.sup$cos2, v_test_ = fit$quali.sup$v.test)
  )
}

psych <- function() {
  loadings <- unclass(psych::principal(active, 3, rotate = "none")$loadings)
  rotated <- unclass(varimax(loadings, eps = 1e-15)$loadings)
  fit <- GPArotation::oblimin(loadings, normalize = TRUE, eps = 1e-7, maxit = 10000)
  oblique <- unclass(fit$loadings)
  bartlett <- psych::cortest.bartlett(cor(active), nrow(active))
  list(
    loadings = loadings,
    oblimin = oblique[, order(-diag(fit$Phi %*% crossprod(oblique)))],
    varimax = rotated[, order(-colSums(rotated^2))],
    adequacy = c(psych::KMO(active)$MSA, psych::KMO(active)$MSAi, bartlett$chisq, bartlett$df, bartlett$p.value)
  )
}

predictors <- as.matrix(wine[, 2:13])

partial_least_squares <- function() {
  fit <- plsr(wine$alcohol ~ predictors, ncomp = 3, scale = TRUE, validation = "LOO")
  list(
    rmsep = drop(RMSEP(fit, "CV")$val),
    coefficients = drop(coef(fit)) / apply(predictors, 2, sd),
    explained_ratio = explvar(fit) / 100
  )
}

lasso <- function(penalty) {
  fit <- glmnet::glmnet(predictors, wine$alcohol, lambda = penalty, thresh = 1e-20)
  list(penalty = penalty, intercept = fit$a0[[1]], coefficients = as.vector(fit$beta))
}

kernel_pca <- function() {
  fit <- kernlab::kpca(scale(read_sample("iris.csv")[, 1:4]), kpar = list(sigma = 0.2), features = 4)
  list(eigenvalues = kernlab::eig(fit), projections = kernlab::rotated(fit)[FIRST_ROWS, 1:2])
}

results <- list(
  versions = c(R.version.string, paste(packages, sapply(packages, function(p) format(packageVersion(p))))),
  prcomp = list(
    penguins.csv = principal("penguins.csv", 3:6, TRUE),
    iris.csv = principal("iris.csv", 1:4, FALSE),
    wine.csv = principal("wine.csv", 1:13, TRUE),
    breast_cancer.csv.gz = principal("breast_cancer.csv.gz", 1:30, TRUE),
    digits.csv.gz = principal("digits.csv.gz", 1:64, FALSE),
    five_by_three.csv = principal("five_by_three.csv", 2:4, TRUE)
  ),
  factominer = factominer(),
  psych = psych(),
  pls = partial_least_squares(),
  glmnet = lapply(c(0.2, 0.03), lasso),
  kernlab = kernel_pca()
)
jsonlite::write_json(results, "tests/reference/samples.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
