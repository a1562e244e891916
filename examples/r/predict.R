# Rscript predict.R PYTHON MODEL_DIRECTORY [INPUT.npy]
# Runs a saved model on an array, and prints the best class of each sample. predict.py is its twin.
arguments <- commandArgs(trailingOnly = TRUE)
reticulate::use_python(arguments[1], required = TRUE)
core <- reticulate::import("paddle.fluid.core")

config <- core$AnalysisConfig(arguments[2])
config$disable_gpu()
config$set_cpu_math_library_num_threads(1)
predictor <- core$create_paddle_predictor(config)
input <- predictor$get_input_tensor(predictor$get_input_names()[1])

if (length(arguments) < 3) {
  # An R array is in Fortran order and holds doubles; both are converted.
  shape <- c(2, unlist(input$shape())[-1])
  batch <- array(sin(seq_len(prod(shape))), shape)
} else if (length(input$shape()) == 2 && requireNamespace("RcppCNPy", quietly = TRUE)) {
  batch <- reticulate::np_array(RcppCNPy::npyLoad(arguments[3]), "float32")  # Of doubles.
} else {
  batch <- reticulate::import("numpy")$load(arguments[3])
}

input$copy_from_cpu(batch)
predictor$zero_copy_run()
scores <- predictor$get_output_tensor(predictor$get_output_names()[1])$copy_to_cpu()
cat(sprintf("class %d, score %.4f\n", max.col(scores, "first") - 1, apply(scores, 1, max)), sep = "")
