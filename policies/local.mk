bundled_policies = \
	%D%/autoscale.yaml \
	%D%/backfill.yaml \
	%D%/best-fit.yaml \
	%D%/binpack.yaml \
	%D%/coscheduling.yaml \
	%D%/custom-priority.yaml \
	%D%/default.yaml \
	%D%/deschedule-empty.yaml \
	%D%/deschedule-pack.yaml \
	%D%/deschedule-spread.yaml \
	%D%/dot-product.yaml \
	%D%/fgd.yaml \
	%D%/fifo.yaml \
	%D%/gang.yaml \
	%D%/gpu-clustering.yaml \
	%D%/gpu-packing.yaml \
	%D%/ideal.yaml \
	%D%/karpenter.yaml \
	%D%/koordinator.yaml \
	%D%/kueue.yaml \
	%D%/native-gang.yaml \
	%D%/priority-tier.yaml \
	%D%/random.yaml \
	%D%/recorded.yaml

embedded += $(bundled_policies)
nobase_dist_pkgdata_DATA += \
	$(bundled_policies) \
	%D%/extender/extender.py \
	%D%/extender/scheduler.yaml \
	%D%/plugin/sample-plugin.c \
	%D%/plugin/scheduler.yaml \
	%D%/sweep/array.sbatch \
	%D%/sweep/indexed-job.yaml
