bundled_workloads = \
	%D%/argo-rollouts.yaml \
	%D%/jobset.yaml \
	%D%/kubeflow-trainer.yaml \
	%D%/kubeflow-training.yaml \
	%D%/leaderworkerset.yaml \
	%D%/openshift.yaml \
	%D%/ray.yaml \
	%D%/spark.yaml

embedded += $(bundled_workloads)
nobase_dist_pkgdata_DATA += $(bundled_workloads)
