locusfit_library(
  SOURCES board.cpp folds.cpp grid.cpp journal.cpp lease.cpp preview.cpp queue.cpp ranking.cpp
          results.cpp runner.cpp schedule.cpp status.cpp status_text.cpp supervisor.cpp sweep.cpp
          sweep_folder.cpp table.cpp worker.cpp
  PUBLIC locusfit_train nlohmann_json::nlohmann_json
  PRIVATE locusfit_data_prep)
