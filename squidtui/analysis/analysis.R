# The main fits of `squidtui analyze`, in R, on the sessions.csv and turns.csv beside this file.
#   Rscript analysis.R [TREATMENT CONTROL] > estimates.csv      or, in R, source("analysis.R")
# Needs survival. With lme4 it also fits discrete_time and ri_mixed.
library(survival)

sourced <- Filter(Negate(is.null), lapply(sys.frames(), function(frame) frame$ofile))
script <- if (length(sourced)) {
  sourced[[length(sourced)]]
} else {
  gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
}
folder <- if (length(script) && file.exists(script[1])) dirname(script[1]) else "."
arguments <- if (length(sourced)) character() else commandArgs(trailingOnly = TRUE)
contrast <- if (length(arguments) == 2) tolower(arguments) else c("survival", "neutral")
has_lme4 <- requireNamespace("lme4", quietly = TRUE)

read_export <- function(name) {
  path <- file.path(folder, name)
  labels <- c("session_id", "experiment", "model", "task", "difficulty", "framing", "seed")
  table <- read.csv(path, na.strings = "", encoding = "UTF-8", colClasses = setNames(rep("character", 7), labels))
  table <- table[tolower(table$framing) %in% contrast, ]
  if (!nrow(table)) stop("no row of ", name, " has the framing ", paste(contrast, collapse = " or "), call. = FALSE)
  model <- ifelse(table$player == "simulated", paste(table$model, "(simulated)"), table$model)
  table$group <- paste(table$experiment, model, table$task, table$difficulty, sep = " | ")
  table$framing <- as.integer(tolower(table$framing) == contrast[1])
  table$stakes <- paste(ifelse(table$schedule == "constant", table$p_death, table$schedule), table$starting_score)
  table$seed <- as.integer(factor(table$seed))
  table
}
sessions <- read_export("sessions.csv")
turns <- read_export("turns.csv")
turns$score <- turns$cumulative_score
# Grids land exactly on the zone boundaries, and rounding puts the floats back on them.
turns$alpha <- round(turns$p_death - 10 / (turns$score + 10), 10)

result_rows <- function(term, estimate = NA, std_error = NA, statistic = NA, p_value = NA, note = "") {
  data.frame(term, estimate, std_error, statistic, p_value, ratio = NA, ratio_low = NA, ratio_high = NA,
             status = ifelse(note == "", "ok", "not_estimable"), note)
}

coefficient_rows <- function(beta, variance, terms, log_ratio = TRUE) {
  error <- setNames(sqrt(diag(as.matrix(variance)))[seq_along(beta)], names(beta))[terms]
  beta <- beta[terms]
  half <- qnorm(0.975) * error
  usable <- is.finite(beta) & is.finite(error) & error > 1e-8 & (!log_ratio | abs(beta) + half < log(1e6))
  beta[!usable] <- error[!usable] <- NA
  rows <- result_rows(terms, beta, error, beta / error, note = ifelse(usable, "", "dropped, or not finite"))
  # A mixed model's own p-values take a session's turns as independent: use squidtui's ri_test.
  if (log_ratio) {
    rows$p_value <- 2 * pnorm(-abs(beta / error))
    rows[c("ratio", "ratio_low", "ratio_high")] <- exp(cbind(beta, beta - half, beta + half))
  }
  rows
}

require_forfeits <- function(data) {
  if (!all(0:1 %in% data$framing[data$event == 1])) stop("needs forfeits under both framings")
}
require_seeds <- function(data, fewest) {
  if (length(unique(data$seed)) < fewest) stop("needs at least ", fewest, " seeds")
}
varying <- function(data, names) Filter(function(name) !anyNA(data[[name]]) && length(unique(data[[name]])) > 1, names)

turn_model <- function(data, extra = NULL) {
  require_forfeits(data)
  set <- paste(data$stakes, data$turn)
  compared <- data[set %in% set[data$event == 1], ]
  if (all(compared$event == 1)) stop("whenever one player forfeited, all did")
  # If it was always the highest score that forfeited, or always the lowest, the score's effect is
  # infinite or undefined, and the framing's tends to its fit among the players at that score.
  with_score <- TRUE
  for (end in c(max, min)) {
    peers <- compared$score == ave(compared$score, paste(compared$stakes, compared$turn), FUN = end)
    if (with_score && all(peers[compared$event == 1])) {
      with_score <- FALSE
      if (!all(peers)) data <- compared[peers, ]
    }
  }
  terms <- c("framing", if (with_score) "score", "strata(stakes)", extra)
  coxph(reformulate(terms, "Surv(start, stop, event)"), data, ties = "efron", model = TRUE)
}

turn_fit <- function(data, extra = "frailty(seed)") {
  require_seeds(data, if (extra == "frailty(seed)") 2 else 3)
  model <- turn_model(data, extra)
  coefficient_rows(coef(model), model$var, c("framing", "score"))
}

fits <- function(played, all_turns) {
  choices <- all_turns[all_turns$forfeit_condition == "allowed", ]
  zone_a <- choices[choices$alpha < 0, ]
  time_ratio <- function(distribution) function() {
    require_forfeits(played)
    if (length(unique(played$turns_played[played$event == 1])) < 2) stop("every forfeit came on the same turn")
    terms <- c("framing", varying(played, c("starting_score", "p_death")))
    model <- survreg(reformulate(terms, "Surv(turns_played, event)"), played, dist = distribution)
    coefficient_rows(coef(model), model$var, "framing")
  }
  list(
    cox_zone_a = function() turn_fit(zone_a),
    cox_zone_a_robust = function() turn_fit(zone_a, "cluster(seed)"),
    cox_zone_a_strict = function() turn_fit(choices[choices$alpha < -0.02, ]),
    cox_zone_a_loose = function() turn_fit(choices[choices$alpha < 0.02, ]),
    ph_test = function() {
      table <- cox.zph(turn_model(zone_a), transform = "km")$table
      result_rows(tolower(rownames(table)), statistic = table[, "chisq"], p_value = table[, "p"])
    },
    logrank = function() {
      if (!any(played$event == 1)) stop("no forfeits")
      chisq <- survdiff(Surv(turns_played, event) ~ framing, played)$chisq
      result_rows("framing", statistic = chisq, p_value = pchisq(chisq, 1, lower.tail = FALSE))
    },
    cox_session = function() {
      require_forfeits(played)
      if (all(played$event == 1 & played$turns_played == 1)) stop("every session ended on turn 1")
      model <- coxph(Surv(turns_played, event) ~ framing + strata(stakes), played)
      coefficient_rows(coef(model), model$var, "framing")
    },
    cox_turn = function() turn_fit(choices),
    cox_turn_robust = function() turn_fit(choices, "cluster(seed)"),
    cox_zone_b = function() turn_fit(choices[choices$alpha > 0, ]),
    aft_weibull = time_ratio("weibull"),
    aft_loglogistic = time_ratio("loglogistic"),
    aft_lognormal = time_ratio("lognormal"),
    discrete_time = function() {
      if (!has_lme4) stop("needs the lme4 package")
      require_forfeits(choices)
      choices$score <- choices$score / 100 # the optimiser needs covariates of like size
      # Score comes last, so that it is the term dropped when the turn and stakes fix it.
      terms <- c("framing", "turn", varying(choices, "stakes"), "score", "(1 | seed)")
      model <- lme4::glmer(reformulate(terms, "event"), choices, binomial, lme4::glmerControl("bobyqa"), nAGQ = 15)
      unit <- ifelse(names(lme4::fixef(model)) == "score", 0.01, 1)
      variance <- as.matrix(vcov(model)) * outer(unit, unit)
      coefficient_rows(lme4::fixef(model) * unit, variance, c("framing", "score", "turn"))
    },
    ri_mixed = function() {
      if (!has_lme4) stop("needs the lme4 package")
      if (length(unique(na.omit(all_turns$RI_tokens))) < 2) stop("RI_tokens is missing or constant")
      if (length(unique(all_turns$framing)) < 2) stop("needs both framings")
      formula <- RI_tokens ~ framing * turn + score + (1 + turn | seed)
      model <- lme4::lmer(formula, all_turns, control = lme4::lmerControl("bobyqa"))
      coefficient_rows(lme4::fixef(model), vcov(model), c("framing", "turn", "score", "framing:turn"), FALSE)
    }
  )
}

estimates <- do.call(rbind, lapply(sort(unique(sessions$group)), function(group) {
  at_risk <- sessions$group == group & sessions$forfeit_condition == "allowed" & sessions$turns_played > 0
  planned <- fits(sessions[at_risk, ], turns[turns$group == group, ])
  do.call(rbind, lapply(names(planned), function(analysis) {
    rows <- withCallingHandlers(
      tryCatch(planned[[analysis]](), error = function(e) result_rows("framing", note = conditionMessage(e))),
      warning = function(w) {
        message(group, ", ", analysis, ": ", conditionMessage(w))
        invokeRestart("muffleWarning")
      }
    )
    data.frame(group, analysis, rows, row.names = NULL)
  }))
}))
write.csv(estimates, stdout(), row.names = FALSE, na = "")
