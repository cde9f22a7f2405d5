/** The name under which the holder of the service's own token acts. */
export const OPERATOR = 'user';
