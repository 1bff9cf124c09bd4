#!/bin/sh
# A sweep as a Slurm job array.  Submit it from a folder that every node shares, with the arguments of podsim sweep:
#
#   sbatch --wait --array=0-15 array.sbatch trace.h5 --set scheduler.qps=5,20,50 --set scheduler.burst=10,100
#   podsim merge shard-*.db -o sweep.db
#
# If some tasks were stopped, submit the whole array again: each task resumes where it stopped.
# If podsim is not on PATH, set PODSIM to its path.
#SBATCH --job-name=podsim-sweep
#SBATCH --array=0-3
#SBATCH --requeue
#SBATCH --output=shard-%a.log
exec "${PODSIM:-podsim}" sweep "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    -o "shard-$SLURM_ARRAY_TASK_ID.db" -j "${SLURM_CPUS_PER_TASK:-1}"
