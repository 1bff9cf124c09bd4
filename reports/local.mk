embedded += \
	%D%/page/head.html \
	%D%/page/page.css \
	%D%/page/page.js \
	%D%/page/steps.js

nobase_dist_pkgdata_DATA += \
	%D%/curves.sql \
	%D%/jobs-that-changed.sql \
	%D%/never-placed.sql \
	%D%/waits-by-namespace.sql \
	%D%/who-preempts-whom.sql \
	%D%/worst-waits.sql
