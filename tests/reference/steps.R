# R's results for the preparation steps. From the project's folder: Rscript tests/reference/steps.R
# Debian: r-bioc-deseq2 r-cran-jsonlite r-cran-pls r-cran-vegan

suppressMessages(library(DESeq2))
read_sample <- function(file, others) {
  as.matrix(read.csv(file.path("engine/io/sample_files", file), check.names = FALSE)[, -others])
}
counts <- read_sample("counts.csv.gz", 1:2)
spectra <- read_sample("spectra.csv.gz", 1:3)
corner <- function(values) unname(values[1:3, 1:4])

data <- DESeqDataSetFromMatrix(t(counts), data.frame(row = seq_len(nrow(counts))), ~1)
stabilised <- vst(data, blind = TRUE)
results <- list(
  made_with = sapply(c("DESeq2", "pls", "vegan"), function(name) paste(name, packageVersion(name)), USE.NAMES = FALSE),
  size_factors = list(
    ratio = unname(sizeFactors(estimateSizeFactors(data))),
    poscounts = unname(sizeFactors(estimateSizeFactors(data, type = "poscounts")))
  ),
  vst_scores = unname(as.matrix(plotPCA(stabilised, "row", ntop = 500, returnData = TRUE)[, 1:2])),
  corners = list(
    counts.csv.gz = list(
      hellinger = corner(vegan::decostand(counts, "hellinger")),
      cpm = corner(1e6 * vegan::decostand(counts, "total"))
    ),
    spectra.csv.gz = list(
      clr = corner(vegan::decostand(spectra, "clr")),
      msc = corner(unclass(pls::msc(spectra)))
    )
  )
)
jsonlite::write_json(results, "tests/reference/steps.json", digits = 12, pretty = TRUE)
