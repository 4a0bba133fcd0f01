# Each folder is a static library, and may use only those before it.

strict = cc.get_supported_arguments(
  '-Wconversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wwrite-strings',
  '-Wvla', '-Wformat-security', '-Wundef',
)

embedded = custom_target('embedded',
  input: files(
    'kernels/common.cl', 'kernels/gemm/gemm_common.cl', 'kernels/gemm/gemm_cpu.cl',
    'kernels/gemm/gemm_doubles.cl', 'kernels/gemm/gemm_gpu.cl', 'kernels/gemm/gemm_halves.cl',
    'kernels/gemm/gemm_hopper.cl', 'kernels/gemm/gemm_lanes.cl', 'kernels/gemm/gemm_pack.cl',
    'kernels/gemm/gemm_tensor.cl', 'kernels/gemm/gemm_tiles.cl', 'kernels/net/net_ends.cl',
    'kernels/net/net_rows.cl', 'kernels/net/net_tensor.cl', 'kernels/net/net_winograd.cl',
    'kernels/nvidia.cl', 'kernels/peak/peak_compute.cl', 'kernels/peak/peak_stream.cl',
    'kernels/reduce/operator.cl', 'kernels/reduce/reduce.cl', 'kernels/scan/scan_cpu.cl',
    'kernels/scan/scan_gpu.cl', 'kernels/selftest/selftest.cl', 'kernels/spin.cl',
    'kernels/su3/su3.cl',
  ),
  output: ['embedded.c', 'embedded.h'],
  command: [find_program('../scripts/embed'), '@OUTPUT@', '@INPUT@'],
)

layers = [
  ['base', [], files(
    'base/clock.c', 'base/error.c', 'base/files.c', 'base/half.c', 'base/mem.c',
    'base/parallel.c', 'base/rng.c', 'base/spelling.c', 'base/stats.c', 'base/text.c',
    'base/units.c',
  )],
  ['model', [], files(
    'model/device.c', 'model/field.c', 'model/params.c', 'model/precision.c', 'model/record.c',
    'model/run.c', 'model/status.c',
  )],
  ['tune', [], files(
    'tune/annealing.c', 'tune/auto.c', 'tune/digest.c', 'tune/effects.c', 'tune/expr_eval.c',
    'tune/expr_parse.c', 'tune/forest.c', 'tune/formula.c', 'tune/point_set.c', 'tune/predict.c',
    'tune/pso.c', 'tune/search.c', 'tune/space.c', 'tune/space_walk.c',
  )],
  ['formats', [csv], files(
    'formats/cltune.c', 'formats/csv_file.c', 'formats/foreign.c', 'formats/json_file.c',
    'formats/kernel_tuner.c', 'formats/leelaz.c', 'formats/recorded.c', 'formats/results.c',
    'formats/t1_arguments.c', 'formats/t1_kernels.c', 'formats/t1_space.c', 'formats/t4.c',
    'formats/trace.c', 'formats/weights.c',
  )],
  ['workload', [], files(
    'workload/board.c', 'workload/custom.c', 'workload/fold.c', 'workload/gemm.c',
    'workload/net.c', 'workload/peak.c', 'workload/su3.c', 'workload/task_space.c',
    'workload/workload.c',
  )],
  ['store', [sqlite], files(
    'store/read.c', 'store/schema.c', 'store/sql.c', 'store/write.c',
  )],
  ['probe', [opencl], files(
    'probe/binary_cache.c', 'probe/buffer.c', 'probe/codes.c', 'probe/context.c',
    'probe/discover.c', 'probe/plan.c', 'probe/plan_run.c', 'probe/program.c',
    'probe/properties.c', 'probe/property_table.c',
  )],
  ['kernels', [], files(
    'kernels/clock_check.c', 'kernels/custom/custom.c', 'kernels/custom/values.c',
    'kernels/data.c', 'kernels/gemm/gemm.c', 'kernels/gemm/product.c', 'kernels/harness.c',
    'kernels/measure.c', 'kernels/net/check.c', 'kernels/net/layout.c', 'kernels/net/net.c',
    'kernels/net/pass.c', 'kernels/net/reference.c', 'kernels/peak/compute.c',
    'kernels/peak/memory.c', 'kernels/peak/peak.c', 'kernels/profile.c',
    'kernels/reduce/operator.c', 'kernels/reduce/reduce.c', 'kernels/scan/scan.c',
    'kernels/selftest/selftest.c', 'kernels/su3/su3.c', 'kernels/table.c',
  ) + [embedded]],
  ['worker', [], files(
    'worker/drivers.c', 'worker/lock.c', 'worker/serve.c', 'worker/supervisor.c', 'worker/wire.c',
  )],
  ['jobs', [], files(
    'jobs/agenda.c', 'jobs/choice.c', 'jobs/compare.c', 'jobs/contrast.c', 'jobs/devices.c',
    'jobs/doctor.c', 'jobs/doctor_drivers.c', 'jobs/doctor_machine.c', 'jobs/exchange.c',
    'jobs/finals.c', 'jobs/history.c', 'jobs/job.c', 'jobs/listing.c', 'jobs/measuring.c',
    'jobs/progress.c', 'jobs/rates.c', 'jobs/run.c', 'jobs/soak.c', 'jobs/trials.c',
    'jobs/tuning.c', 'jobs/verdict.c',
  )],
  ['report', [], files(
    'report/chart.c', 'report/compare.c', 'report/devices.c', 'report/glyphs.c',
    'report/history.c', 'report/names.c', 'report/page.c', 'report/profile.c',
    'report/properties.c', 'report/results.c', 'report/run.c', 'report/timeline.c',
    'report/tuning.c',
  )],
  ['command', [], files(
    'command/commands.c', 'command/complete.c', 'command/help.c', 'command/parse.c',
    'command/relay.c', 'command/relay_serve.c',
  )],
  ['ui', [curses], files(
    'ui/changes.c', 'ui/errand.c', 'ui/form.c', 'ui/frame.c', 'ui/keys.c', 'ui/navigation.c',
    'ui/prompt.c', 'ui/queue.c', 'ui/scroll.c', 'ui/stored.c', 'ui/terminal.c', 'ui/ui.c',
    'ui/view_devices.c', 'ui/view_doctor.c', 'ui/view_form.c', 'ui/view_help.c',
    'ui/view_history.c', 'ui/view_profile.c', 'ui/view_properties.c', 'ui/view_queue.c',
    'ui/view_timeline.c', 'ui/view_trend.c', 'ui/view_tuning.c',
  )],
]

# The host's references are plain loops that the compiler should vectorise.
fast = get_option('optimization') in ['2', '3'] ? ['-O3', '-fno-math-errno'] : []
common = [jansson, zlib, libm, libdl, threads]
libraries = []
foreach layer : layers
  libraries += static_library(layer[0], layer[2],
    dependencies: common + layer[1],
    c_args: strict + (layer[0] in ['kernels', 'tune'] ? fast : []),
  )
endforeach

core = declare_dependency(
  link_with: libraries,
  include_directories: include_directories('.'),
  dependencies: common,
)

main_sources = files(
  'cli/batch.c', 'cli/main.c', 'cli/output.c',
)
