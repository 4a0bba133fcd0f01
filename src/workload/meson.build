workload_sources = files(
  'board.c',
  'custom.c',
  'custom_options.c',
  'fold.c',
  'gemm.c',
  'gemm_defaults.c',
  'gemm_grid.c',
  'net.c',
  'peak.c',
  'su3.c',
  'task_space.c',
  'workload.c',
)
